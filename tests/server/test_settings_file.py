from skillyard_server.settings import Settings


def test_a_file_as_windows_saves_it_gives_the_same_settings(tmp_path):
    file = tmp_path / "skillyard.yaml"
    file.write_bytes("\ufeffprofile: CPU\r\n\r\nrerank: Cascade\r\nmodels_dir: 模型\r\n".encode())
    settings = Settings(config=file)
    assert (settings.profile, settings.rerank) == ("cpu", "cascade")
    assert settings.models_dir == tmp_path / "模型"
