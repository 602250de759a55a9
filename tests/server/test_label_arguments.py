from skillyard_server.labels import Label, read_labels, write_labels


def test_json_lines_keep_arguments(tmp_path):
    labels = [
        Label("a", "stop", {"order": 1834567890123456789, "parcel": "007", "tags": ["x", "y"]}),
        Label("b", "stop", {}),
        Label("c", "stop"),
    ]
    write_labels(tmp_path / "rows.jsonl", labels)
    assert read_labels(tmp_path / "rows.jsonl", ["stop"], 30) == labels
