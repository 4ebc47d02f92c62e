"""A node that stands in for ImageMatching, in Meshroom 2023.3 and 2025.1."""

__version__ = "1.0"

import inspect
import os
import shlex
from typing import Any

from meshroom.core import desc

# Before 2025, each attribute lists the ids of the node that depend on it.
HAS_UIDS = "uid" in inspect.signature(desc.File.__init__).parameters
INPUT = {"uid": [0]} if HAS_UIDS else {}
OUTPUT: dict[str, list[int]] = {"uid": []} if HAS_UIDS else {}
NODE_FOLDER = desc.Node.internalFolder if HAS_UIDS else "{nodeCacheFolder}/"


class VisualIndexMatching(desc.CommandLineNode):
    size = desc.DynamicNodeSize("input")
    cpu = desc.Level.INTENSIVE
    category = "Sparse Reconstruction"
    documentation = (
        "Chooses the image pairs to match with Visual Index, which needs no vocabulary tree. "
        "Connect it as you would ImageMatching."
    )

    inputs = [
        desc.File(name="input", label="SfMData", description="The views, as a .sfm file.", value="", **INPUT),
        desc.ListAttribute(
            elementDesc=desc.File(name="featuresFolder", label="Folder", description="", value="", **INPUT),
            name="featuresFolders",
            label="Features Folders",
            description="Not read here: FeatureMatching takes them from this node.",
        ),
        desc.IntParam(
            name="neighbours",
            label="Pairs per Image",
            description="How many of each image's best pairs to keep.",
            value=30,
            range=(1, 200, 1),
            **INPUT,
        ),
        desc.File(
            name="program",
            label="Program",
            description="The visual-index program: a path, or a name on the PATH.",
            value="visual-index",
            advanced=True,
            **INPUT,
        ),
    ]

    outputs = [
        desc.File(
            name="output",
            label="Image Pairs",
            description="The pairs, for FeatureMatching's imagePairsList.",
            value=NODE_FOLDER + "imageMatches.txt",
            **OUTPUT,
        ),
        desc.File(
            name="report",
            label="Report",
            description="A web page that shows how the images connect.",
            value=NODE_FOLDER + "report.html",
            **OUTPUT,
        ),
    ]

    def buildCommandLine(self, chunk: Any) -> str:
        """The two versions quote the values in a template differently, and neither escapes them."""
        node = chunk.node
        words = [node.program.value, "pairs", node.input.value, "--format", "meshroom"]
        words += ["-k", str(node.neighbours.value), "-o", node.output.value, "--report", node.report.value]
        words += ["--project", os.path.join(node.internalFolder, "project")]
        return " ".join(shlex.quote(word) for word in words)
