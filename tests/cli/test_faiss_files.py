"""Index files go both ways between us and the real FAISS."""

from itertools import product

import faiss
import numpy as np
from cli.vector_commands import CommandCase, clusters

BASE, QUERIES = clusters(1500, 24, 1), clusters(40, 24, 2)
METRICS = {"l2": faiss.METRIC_L2, "ip": faiss.METRIC_INNER_PRODUCT}
# Earlier versions finish the list in which they reach the limit.
MAX_CODES = 333 if tuple(map(int, faiss.__version__.split(".")[:3])) >= (1, 7, 4) else 0
faiss.omp_set_num_threads(1)


def ivfpq(metric="l2", parts=3, bits=4, residual=True, coarse=None):
    quantizer = coarse or faiss.IndexFlat(24, METRICS[metric])
    index = faiss.IndexIVFPQ(quantizer, 24, 10, parts, bits, METRICS[metric])
    index.by_residual, index.nprobe = residual, 3
    index.pq.cp.niter, index.pq.cp.min_points_per_centroid = 2, 1
    return index


class FaissFiles(CommandCase):
    def write(self, index):
        faiss.write_index(index, str(self.folder / "theirs"))
        return "theirs"

    def load(self, name):
        return faiss.read_index(str(self.folder / name))

    def assert_agree(self, ours, theirs, *options, k=10):
        """The ids may differ only among equal distances."""
        distances, ids = self.search(ours, QUERIES, "-k", k, *options)
        their_distances, their_ids = theirs.search(QUERIES, k)
        np.testing.assert_allclose(distances, their_distances, rtol=1e-4, atol=1e-4)
        for row in range(len(ids)):
            clear = ~np.isclose(distances[row], distances[row, -1], rtol=1e-4, atol=1e-4)
            self.assertLessEqual(set(ids[row, clear]), set(their_ids[row]))
        self.assertEqual((ids < 0).sum(), (their_ids < 0).sum())

    def test_we_search_their_ivfpq_as_they_do(self):
        for metric, bits, residual in product(METRICS, (4, 8), (True, False)):
            with self.subTest(metric=metric, bits=bits, residual=residual):
                index = ivfpq(metric, 3, bits, residual)
                index.train(BASE)
                index.add_with_ids(BASE, np.arange(len(BASE))[::-1] * 2**33)
                self.assert_agree(self.write(index), index)
                index.nprobe, index.max_codes = 7, MAX_CODES
                self.assert_agree("theirs", index, "--nprobe", 7, "--max-codes", MAX_CODES, k=400)

    def test_they_search_our_ivfpq_as_we_do(self):
        self.save("base.npy", BASE)
        for metric, bits, residual in product(METRICS, (4, 8), ([], ["--no-residual"])):
            with self.subTest(metric=metric, bits=bits, residual=residual):
                settings = "--type", "ivfpq", "--metric", metric, "--m", 3, "--bits", bits, "--nprobe", 4
                self.vectors("build", "base.npy", "-o", "ours", *settings, *residual)
                self.vectors("convert", "ours", "-o", "exported", "--format", "faiss")
                self.assert_agree("ours", self.load("exported"))

    def test_they_search_our_additive_codes_as_we_do(self):
        self.save("base.npy", np.random.default_rng(3).normal(size=(9000, 24)).astype(np.float32))
        for metric in METRICS:
            with self.subTest(metric=metric):
                self.vectors("build", "base.npy", "-o", "ours", "--type", "ivfpq", "--metric", metric)
                self.vectors("convert", "ours", "-o", "exported", "--format", "faiss")
                theirs = self.load("exported")
                sums = faiss.vector_to_array(theirs.pq.centroids).reshape(6, 16, 16, 4)
                np.testing.assert_array_equal(sums, sums[:, :1] + (sums[:, :, :1] - sums[:, :1, :1]))
                self.assert_agree("ours", theirs)

    def test_flat_indexes_go_both_ways(self):
        for metric, mapped in product(METRICS, (None, faiss.IndexIDMap, faiss.IndexIDMap2)):
            with self.subTest(metric=metric, mapped=mapped):
                index = faiss.IndexFlat(24, METRICS[metric])
                if mapped:
                    index = mapped(index)
                    index.add_with_ids(BASE, np.random.default_rng(1).permutation(len(BASE)) * 7)
                else:
                    index.add(BASE)
                self.vectors("convert", self.write(index), "-o", "ours")
                self.assert_agree("ours", index)
                self.vectors("convert", "ours", "-o", "exported", "--format", "faiss")
                self.assert_agree("theirs", self.load("exported"))

    def test_the_rarer_forms_of_their_files_are_read(self):
        sparse, hashed, mixed = ivfpq(), ivfpq(), ivfpq("ip", coarse=faiss.IndexFlatL2(24))
        wrapped = faiss.IndexIDMap(ivfpq())
        hashed.set_direct_map_type(faiss.DirectMap.Hashtable)
        for index, count in ((sparse, 3), (hashed, 900), (mixed, 900), (wrapped, 900), (ivfpq(), 0)):
            index.train(BASE)
            index.add_with_ids(BASE[:count], np.arange(count) + 50)
            self.vectors("convert", self.write(index), "-o", "ours")
            self.assert_agree("ours", index)
        self.assertTrue((self.search(self.write(ivfpq()), QUERIES)[1] == -1).all())

    def test_other_indexes_are_refused_by_name(self):
        cases = {
            "IndexHNSW": ivfpq(coarse=faiss.IndexHNSWFlat(24, 4)),
            "4 or 8 bits": ivfpq(bits=6),
            "IndexIVFFlat": faiss.index_factory(24, "IVF4,Flat"),
            "metric": faiss.IndexFlat(24, faiss.METRIC_L1),
        }
        for cause, index in cases.items():
            self.assertIn(cause, self.vectors("convert", self.write(index), "-o", "ours", status=1))

    def test_a_cut_file_and_uneven_parts_are_refused(self):
        self.vectors(
            "build", self.save("base.npy", BASE), "-o", "whole", "--type", "ivfpq", "--format", "faiss"
        )
        whole = self.read("whole")
        for size in (5, 40, 70, 3000, len(whole) // 2, len(whole) - 1):
            (self.folder / "cut").write_bytes(whole[:size])
            self.assertIn("cut short", self.vectors("convert", "cut", "-o", "ours", status=1))
        options = ["--type", "ivfpq", "--format", "faiss", "--m", 5]
        self.assertIn("does not divide", self.vectors("build", "base.npy", "-o", "whole", *options, status=1))
        self.assertEqual(self.read("whole"), whole)
