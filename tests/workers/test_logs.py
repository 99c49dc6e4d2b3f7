import logging

from arena.workers.logs import LOG_NAME, logging_to


def test_a_log_that_cannot_be_written_stops_nothing_and_resumes_when_it_can(tmp_path, capsys):
    log = logging.getLogger("arena.test")
    (tmp_path / LOG_NAME).mkdir()
    with logging_to(tmp_path):
        log.info("first")
        (tmp_path / LOG_NAME).rmdir()
        log.info("second")
    [line] = (tmp_path / LOG_NAME).read_text().splitlines()
    assert line.endswith("second") and capsys.readouterr().err == ""
