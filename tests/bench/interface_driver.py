"""What interface-driver.c does, as a Python user would write it."""

import sys
from itertools import groupby
from typing import Any

import visual_index

# The options that a command's function takes as `output`.
OUTPUTS = {"match-database": "output", "parts-folder": "output", "scene": "output"}


def work_on_photos(action: str, settings: dict[str, Any]) -> None:
    if action in ("status", "check", "compact"):
        getattr(visual_index.Project(**settings), action.replace("status", "get_status"))()
        return
    inputs = settings.pop("inputs")
    if action not in ("pairs", "query"):
        getattr(visual_index, action)(inputs, **settings)
        return

    output, form, report = (settings.pop(name, None) for name in ("output", "format", "report"))
    if action == "query":
        result = visual_index.Searcher.open(settings.pop("project")).query(inputs, **settings)
    else:
        result = visual_index.find_pairs(inputs, **settings)
    if report:
        result.save_report(report)
    if form:
        result.save(output, form)
        return
    with open(output, "wb") as file:
        for first, pairs in groupby(result.pairs, lambda pair: pair[0]):
            file.write(result.keypoints(first).tobytes())
            file.writelines(result.matches(*pair).tobytes() for pair in pairs)


def work_on_vectors(action: str, settings: dict[str, Any]) -> None:
    output = settings["output"]
    if action == "convert":
        visual_index.VectorIndex.load(settings["index"]).save(output, "faiss")
        return

    import numpy as np

    vectors = np.load(settings["vectors"], mmap_mode="r")
    if action == "build":
        index = visual_index.VectorIndex(vectors.shape[1], type=settings["type"])
        index.add(vectors)
        index.save(output)
    elif action == "fit":
        visual_index.VectorTransform.fit(vectors).save(output)
    elif action == "search":
        visual_index.VectorIndex.load(settings["index"]).search(vectors)[0].tofile(output)
    else:
        visual_index.VectorTransform.load(settings["transform"]).apply(vectors).tofile(output)


given = {
    OUTPUTS.get(name, name.replace("-", "_")): int(value) if value.isdigit() else value
    for name, value in (argument.split("=", 1) for argument in sys.argv[2:])
}
(work_on_photos if "project" in given else work_on_vectors)(sys.argv[1], given)
