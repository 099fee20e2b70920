"""The benchmark is fair only if a lab and its peer work out the same thing."""

import matplotlib.pyplot as plt
import pytest

from benchmarks import lab_peers
from kernellab import labs


@pytest.mark.parametrize("name", ["centroid_vs_svm", "outliers"])
def test_the_peers_machines_decide_as_ours_do(name):
    ours, peer = lab_peers.loaded(labs.catalogue()[name]()), lab_peers.peer_of(name)
    fig, axes = plt.subplots(1, 2)
    captions = peer.draw(*axes), ours.caption
    plt.close(fig)
    assert len(ours.X) == 200
    assert not type(peer.model).__module__.startswith("kernellab")
    assert len({caption.splitlines()[0] for caption in captions}) == 1
    expected = ours.model.decision_function(ours.X)
    assert peer.model.decision_function(ours.X) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", labs.catalogue())
def test_the_benchmark_gives_each_lab_and_its_peer_work_that_they_can_do(name):
    peer = lab_peers.peer_of(name)
    fig, axes = plt.subplots(1, peer.n_panels, squeeze=False)
    assert peer.draw(*axes.flat)
    plt.close(fig)
    assert peer.messages == lab_peers.loaded(labs.catalogue()[name]()).messages == []
