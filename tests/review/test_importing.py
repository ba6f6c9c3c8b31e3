from helpers import texture, write_aariz
from PIL import Image

import napari_ceph as ceph
from napari_ceph.errors import CephError
from napari_ceph.io.folders import find_images
from napari_ceph.review.importing import Import
from napari_ceph.review.listing import Entry


def test_an_import_spares_reviewed_images_and_goes_on_past_a_bad_file(tmp_path):
    root, labels = tmp_path / "images", tmp_path / "labels"
    root.mkdir()
    for seed, name in enumerate("abc"):
        Image.fromarray(texture(seed)).save(root / f"{name}.png")
        write_aariz(labels / f"{name}.json", {"S": (5000 if name == "b" else 5, 6)})
    images = find_images(root)
    done, bad, new = entries = [Entry(image, tmp_path / "mine") for image in images]
    mine = [ceph.Landmark.placed("N", (1, 2))]
    info = ceph.read_image(done.image.path).info
    locked = ceph.Tracing(image=info, landmarks=mine, reviewed=True)
    ceph.write_tracing(locked, done.file)

    run = Import(images, labels)
    for entry in entries:
        try:
            run.add(entry, run.read(entry))
        except CephError as error:
            run.add(entry, error)
    assert (done.stored(), bad.stored()) == (locked, None)
    assert new.stored().checked_points == {"S": (5, 6)}
    assert "1 image. Left 1 reviewed image unchanged. 1 failed" in run.summary
