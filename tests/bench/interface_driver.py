"""What interface-driver.c does, as a Python user would write it."""

import sys
import time

import gi
import numpy as np

gi.require_version("VisualIndex", "1")
from gi.repository import VisualIndex  # noqa: E402


def work_on_photos(action: str, settings: dict[str, str]) -> None:
    if action == "query":
        result = VisualIndex.Searcher.open(settings["project"]).query(settings["inputs"])
    elif action == "pairs":
        result = VisualIndex.Project(options=VisualIndex.Options(**settings)).find_pairs()
    else:
        getattr(VisualIndex.Project(project=settings["project"]), action.replace("status", "get_status"))()
        return
    result.save(settings["output"], settings["format"])
    if "report" in settings:
        result.save_report(settings["report"])


def work_on_vectors(action: str, settings: dict[str, str]) -> None:
    output = settings["output"]
    if action == "convert":
        VisualIndex.VectorIndex.load(settings["index"]).save(output, "faiss")
        return
    vectors = np.load(settings["vectors"], mmap_mode="r")
    if action == "build":
        index = VisualIndex.VectorIndex(vectors.shape[1], type=settings["type"])
        index.add(vectors)
        index.save(output)
    elif action == "fit":
        VisualIndex.VectorTransform.fit(vectors).save(output)
    else:
        if action == "search":
            array = VisualIndex.VectorIndex.load(settings["index"]).search(vectors)[0]
        else:
            array = VisualIndex.VectorTransform.load(settings["transform"]).apply(vectors)
        array.tofile(output)


given = dict(argument.split("=", 1) for argument in sys.argv[2:])
start = time.perf_counter()
(work_on_photos if "project" in given else work_on_vectors)(sys.argv[1], given)
print(time.perf_counter() - start)
