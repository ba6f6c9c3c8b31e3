"""`train` with its defaults on ten ISBI images, scored before and after."""

import time

from common import isbi
from landmarks import score

import napari_ceph as ceph

examples = [file.load() for file in isbi("train")[:10]]
start = time.perf_counter()
model = ceph.train(examples)
print(f"Trained in {time.perf_counter() - start:.0f} s")
for name, each in (("bundled", ceph.load_model()), ("fine-tuned", model)):
    score(each, (file.load() for file in isbi("train")[100:]), name)
