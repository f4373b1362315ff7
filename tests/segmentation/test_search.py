"""The search and the blending, with networks that are functions of a known mask."""

from itertools import compress

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plumewatch.evaluation.segmentation_baselines import STRATEGIES
from plumewatch.quadtree.networks import KINDS, WINDOW_PX, PatchNetworks
from plumewatch.vision.blending import blend
from plumewatch.vision.pyramid import Pyramid
from plumewatch.vision.quadtree import (
    Node,
    Patch,
    SearchSettings,
    grid,
    search,
    split,
    under,
    window_of,
)

sizes = st.tuples(st.integers(1, 300), st.integers(1, 300))
settings = st.builds(
    SearchSettings,
    st.floats(0.01, 1),
    st.integers(16, 200),
    st.integers(8, 64),
    faint_score=st.floats(0, 1),
    follow_score=st.floats(0, 0.99),
)


class Perfect:
    def __init__(self, truth):
        self.truth, self.size_wh, self.batches = truth, truth.shape[::-1], []

    def classify(self, patches):
        self.batches.append(patches)
        return [self.truth[patch.pixels].any() for patch in patches]

    def segment(self, patches):
        return [self.truth[window_of(patch, self.size_wh).pixels] for patch in patches]


def random_mask(size_wh, seed):
    random = np.random.default_rng(seed)
    truth = np.zeros(size_wh[::-1], np.uint8)
    for _ in range(random.integers(4)):
        x, y = random.integers(size_wh)
        width, height = 1 + (random.random(2) ** 3 * size_wh).astype(int)
        truth[y : y + height, x : x + width] = 255
    return truth


def searched(truth, settings=None):
    networks = Perfect(truth)
    nodes = search(
        networks.size_wh, networks.classify, networks.segment, settings or SearchSettings()
    )
    return nodes, networks


@given(sizes, settings, st.integers(0, 10**6))
@example((1, 1), SearchSettings(), 0)
@example((40_001, 3), SearchSettings(), 1)
@example((7, 5), SearchSettings(1, 1, 1), 2)
def test_leaves_tile_the_image_whatever_the_networks_say(size_wh, settings, seed):
    random = np.random.default_rng(seed)
    nodes = search(
        size_wh,
        lambda patches: random.random(len(patches)) < 0.7,
        lambda patches: [random.integers(random.integers(1, 257), size=(6, 6)) for _ in patches],
        settings,
    )
    leaves = [node.patch for node in nodes if node.is_leaf]
    covered = np.zeros(size_wh[::-1], int)
    for leaf in leaves:
        covered[leaf.pixels] += 1
    assert (covered == 1).all()
    assert sum(leaf.width * leaf.height for leaf in leaves) == covered.size


@pytest.mark.parametrize("strategy", STRATEGIES.values(), ids=STRATEGIES)
@given(sizes, settings, st.floats(0.1, 3), st.integers(0, 10**6))
@example((40_001, 3), SearchSettings(), 1, 3)
@example((1100, 700), SearchSettings(), 1, 3)
def test_perfect_networks_give_the_truth(strategy, size_wh, settings, parent_weight, seed):
    networks = Perfect(random_mask(size_wh, seed))
    nodes = strategy(size_wh, networks.classify, networks.segment, settings)
    assert np.array_equal(blend(nodes, size_wh, settings, parent_weight, 0.5), networks.truth)


def test_an_empty_4k_image_takes_one_batch_at_max_neg_size():
    nodes, networks = searched(np.zeros((2160, 3840), np.uint8), SearchSettings(faint_score=0.1))
    assert [len(batch) for batch in networks.batches] == [64]
    assert {node.patch.size for node in nodes if node.is_leaf} == {480}


def test_a_speck_is_followed_to_min_seg_size_and_nothing_else_is():
    truth = np.zeros((2048, 2048), np.uint8)
    truth[700, 900] = 255
    nodes, networks = searched(truth)
    assert [len(batch) for batch in networks.batches] == [16]
    kept = [node.patch for node in nodes if node.is_leaf and node.scores is not None]
    assert kept == [Patch(896, 640, 1024, 768)]


def test_a_patch_just_over_min_seg_size_is_still_split():
    truth = np.zeros((129, 129), np.uint8)
    truth[0, 0] = 255
    assert [node.patch.size for node in searched(truth)[0] if node.scores is not None] == [129, 64]


@pytest.mark.parametrize(("rows", "is_kept"), [(300, True), (299, False)])
def test_a_mask_that_reaches_seg_threshold_is_kept_whole(rows, is_kept):
    truth = np.zeros((1000, 1000), np.uint8)
    truth[:rows] = 255
    assert searched(truth)[0][0].is_leaf == is_kept


def test_a_fire_that_does_not_show_from_afar_is_found():
    truth = np.zeros((2048, 2048), np.uint8)
    truth[700:705, 900:905] = 255

    def classify(patches):
        return [patch.size <= 512 and truth[patch.pixels].any() for patch in patches]

    def segment(patches):
        return [truth[window_of(p, (2048, 2048)).pixels] * (p.size <= 512) for p in patches]

    for max_neg_size, expected in ((512, truth), (1024, 0 * truth)):
        settings = SearchSettings(max_neg_size=max_neg_size, faint_score=0.1)
        nodes = search((2048, 2048), classify, segment, settings)
        assert np.array_equal(blend(nodes, (2048, 2048), settings, 1, 0.5), expected)


def test_a_panorama_ends_in_patches_that_are_nearly_square():
    nodes, _ = searched(np.zeros((400, 20_000), np.uint8))
    assert all(0.5 <= node.patch.width / node.patch.height <= 2 for node in nodes if node.is_leaf)


def test_neighbours_that_disagree_leave_no_step():
    votes = [np.full((4, 4), 255, np.uint8), None, np.full((4, 4), 90, np.uint8), None]
    quarters = split(Patch(0, 0, 1200, 800))
    nodes = [Node(patch, vote, True) for patch, vote in zip(quarters, votes, strict=True)]
    scores = blend(nodes, (1200, 800), SearchSettings(max_neg_size=600), 1, threshold=0.001).astype(
        int
    )
    assert (scores[0, 0], scores[0, -1], scores[-1, 0]) == (255, 0, 90)
    assert max(np.abs(np.diff(scores, axis=axis)).max() for axis in (0, 1)) <= 4


@pytest.mark.parametrize(("parent_weight", "score"), [(1, 100), (3, 150)])
def test_a_parent_votes_with_its_children(parent_weight, score):
    root = Patch(0, 0, 512, 512)
    nodes = [Node(root, np.full((1, 1), 200, np.uint8), False)]
    nodes += [Node(patch, np.zeros((1, 1), np.uint8), True) for patch in split(root)]
    assert (blend(nodes, (512, 512), SearchSettings(), parent_weight, 0.1) == score).all()


def test_a_large_patch_does_not_outvote_what_is_too_small_for_it_to_see():
    root = Patch(0, 0, 1024, 1024)
    far_fire = np.zeros((32, 32), np.uint8)
    far_fire[30:, 30:] = 255
    nodes = [
        Node(root, far_fire, False),
        Node(split(root)[0], np.full((1, 1), 240, np.uint8), True),
    ]
    for max_neg_size, score in ((512, 240), (1024, 120)):
        settings = SearchSettings(max_neg_size=max_neg_size)
        assert blend(nodes, (1024, 1024), settings, 1, 0.1)[100, 100] == score


def test_what_a_parent_marks_is_followed_though_the_classifier_misses_it():
    truth = np.zeros((1024, 1024), np.uint8)
    truth[700, 900] = 255
    nodes = search(
        (1024, 1024),
        lambda patches: [0] * len(patches),
        Perfect(truth).segment,
        SearchSettings(),
    )
    marking = [node for node in nodes if node.scores is not None and node.scores.any()]
    assert [node.patch.size for node in marking] == [1024, 512, 256, 128]


@pytest.mark.parametrize(("follow_score", "closest"), [(0.1, 128), (0.3, 512)])
def test_a_faint_trace_is_followed_from_follow_score(follow_score, closest):
    truth = np.zeros((512, 512), np.uint8)
    truth[300, 300] = 50
    nodes, _ = searched(truth, SearchSettings(follow_score=follow_score))
    assert min(node.patch.size for node in nodes if node.scores is not None) == closest


def test_with_no_yes_the_classifiers_best_guess_is_segmented():
    segment = Perfect(np.zeros((1024, 1024), np.uint8)).segment
    nodes = search((1024, 1024), lambda _: [0.1, 0.1, 0.2, 0.1], segment, SearchSettings())
    shown = [node.patch for node in nodes if node.scores is not None]
    assert shown == [Patch(0, 0, 1024, 1024), Patch(0, 512, 512, 1024)]


class BrightCells:
    """A classifier whose score for a cell is the cell's brightness."""

    def __init__(self):
        self.pixels = 0

    def run(self, model, windows):
        _, height, width, _ = windows.shape
        self.pixels += height * width
        cells = windows[..., 0].reshape(1, 1, height // 16, 16, width // 16, 16).mean(axis=(3, 5))
        return cells.repeat(2, axis=1) / 255


@pytest.mark.parametrize("size_wh", [(3840, 2160), (1001, 777), (6000, 500)])
def test_a_level_is_classified_in_blocks_and_each_patch_reads_its_own_cells(size_wh):
    patches = grid(Patch(0, 0, *size_wh), 8, 8)
    lit = np.random.default_rng(0).random(len(patches)) < 0.3
    image = np.zeros((*size_wh[::-1], 3), np.uint8)
    for patch in compress(patches, lit):
        image[patch.pixels] = 255
    classifier = BrightCells()
    networks = PatchNetworks(classifier, image)
    for kind in KINDS:
        assert np.array_equal(np.array(networks.classify(kind, patches)) > 0.7, lit)
    assert classifier.pixels < 0.55 * len(patches) * WINDOW_PX**2


@pytest.mark.parametrize(("faint_score", "leaves"), [(0, 16), (0.1, 4)])
def test_an_empty_mask_overrules_the_classifier(faint_score, leaves):
    segment = Perfect(np.zeros((1024, 1024), np.uint8)).segment
    settings = SearchSettings(faint_score=faint_score)
    nodes = search((1024, 1024), lambda patches: [True] * len(patches), segment, settings)
    assert sum(node.is_leaf for node in nodes) == leaves


def test_windows_hold_context_but_scores_are_read_under_the_patch():
    size_wh, middle, corner = (512, 512), Patch(128, 128, 256, 256), Patch(0, 0, 128, 128)
    assert window_of(middle, size_wh) == Patch(96, 96, 288, 288)
    assert window_of(corner, size_wh) == Patch(0, 0, 192, 192)
    cells = np.arange(144).reshape(12, 12)
    assert np.array_equal(under(cells, window_of(middle, size_wh), middle), cells[2:10, 2:10])
    assert np.array_equal(under(cells, window_of(corner, size_wh), corner), cells[:8, :8])


def test_a_downsized_window_keeps_a_speck_in_its_place():
    for x in range(1000, 1016):
        picture = np.zeros((1537, 2001), np.uint8)
        picture[600:604, x : x + 4] = 255
        window = Pyramid(picture).crop((200, 0, 1736, 1536), 192)
        centre = np.average(np.arange(192) + 0.5, weights=window.sum(axis=0))
        assert 200 + centre * 8 == pytest.approx(x + 2, abs=4)
