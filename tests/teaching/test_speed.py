"""The speed page's tables, from results worked out by hand."""

from companion.teaching import speed


def test_means_are_geometric_and_an_abandoned_peer_gives_a_lower_bound(monkeypatch):
    cases = [("A", "x", "glum", 0.5), ("A", "y", None, 32), ("B", "z", "glum", 0.004)]
    rows = [dict(zip(["work", "case", "peer", "theirs"], c, strict=True), ours=1) for c in cases]
    monkeypatch.setattr(speed, "results", lambda: {"comparisons": rows})
    assert speed.overview().loc["A"].tolist() == [">4.0", "0.50", ">32.0", "1 of 2"]
    assert speed.overview().loc["B", "mean"] == "0.0040"
    assert speed.details("A")["ratio"].tolist() == ["0.50", ">32.00"]
