"""Our file to points, beside the mere forward pass of landmarker's network.

The package does not depend on landmarker. With the `train` extra, which brings
PyTorch, put it and MONAI in a folder of their own:

    pip install --no-deps --target build/landmarker landmarker==0.4.1 monai==1.6.2
    PYTHONPATH=build/landmarker python benchmarks/landmarker_speed.py

Both sides use every core, so run it on an idle machine.
"""

import argparse

import landmarker
import torch
from landmarker.models import OriginalSpatialConfigurationNet
from speed import FILES
from timing import report

import napari_ceph as ceph

_IMAGES_A_PASS = 6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=5, help="of landmarker's network")
    passes = parser.parse_args().passes
    model = ceph.load_model()

    def ours(file):
        return model.detect(ceph.read_image(file))

    ours(FILES[-1])
    files = FILES[: passes * _IMAGES_A_PASS]
    our_seconds = report("napari-ceph, 1935 x 2400 JPEG to points", ours, files)

    # Its weights are random, which makes no difference to its time.
    network = OriginalSpatialConfigurationNet(in_channels=1, out_channels=19).eval()
    image = torch.rand(1, 1, 512, 512)
    with torch.inference_mode():
        network(image)
        name = f"landmarker {landmarker.__version__}, one pass at 512 x 512"
        their_seconds = report(name, network, [image] * passes)
    print(
        f"napari-ceph is {their_seconds / our_seconds:.1f} times as fast "
        f"(PyTorch {torch.__version__}, {torch.get_num_threads()} threads)."
    )


if __name__ == "__main__":
    main()
