"""The real command in a pseudo-terminal. CI also runs this file against the installed wheel."""

from tests.driving import Terminal


def test_iris_animates_to_the_courses_scores_and_quits(tmp_path):
    with Terminal("iris", cwd=tmp_path) as terminal:
        terminal.sees("▶ step")
        terminal.sees("Done: 3 clusters", "homogeneity 89.3 %", "connectedness 89.3 %")
        terminal.type("q")
        assert terminal.exit_status() == 0


def test_it_opens_on_blobs_and_follows_a_resize(tmp_path):
    with Terminal(cwd=tmp_path) as terminal:
        terminal.sees("blobs (simulated)", "step")
        assert "Dimensions" not in terminal.screen
        terminal.resize(200, 50)
        terminal.sees("Dimensions", "Sum of squares")


def test_a_file_that_cannot_be_opened_ends_with_status_2(tmp_path):
    (tmp_path / "empty.csv").write_text("")
    with Terminal("empty.csv", cwd=tmp_path) as terminal:
        assert terminal.exit_status() == 2
        assert b"groupup: " in terminal.received and b"Traceback" not in terminal.received
