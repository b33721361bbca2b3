"""Groups with names."""

from pathlib import Path

import pytest

from tests.driving import command, command_json, exploring


def test_names_show_in_the_tables_and_in_json():
    words = ("run", "iris", "--group-names", "small,[b]mid,large")
    assert "1 [b]mid" in command(*words).stdout
    assert command_json(*words)["group_names"] == ["small", "[b]mid", "large"]


@pytest.mark.parametrize(("names", "cause"), [("a,b", "3 clusters"), ("a,b,a", "both called a")])
def test_names_that_do_not_fit_are_refused(names, cause):
    refused = command("run", "iris", "--group-names", names)
    assert refused.exit_code == 2 and cause in refused.stderr


async def test_names_are_typed_on_the_groups_page_and_stay_with_their_groups():
    async with exploring("iris") as user:
        result = user.app.latest.report.result
        await user.press("4")
        await user.sees("% of rows")
        await user.press("enter", *"small, q", "enter", "enter", *"large", "enter")
        await user.sees("0 small, q", "2 large")
        assert user.app.latest.report.result is result
        await user.press("1")
        await user.sees("2 large")
        await user.press("4", "+")
        await user.sees("k = 4", "◆")
        assert "2 large" not in user.screen
        await user.press("-")
        await user.sees("2 large")


async def test_the_groups_page_has_the_means_and_the_tests():
    async with exploring("iris") as user:
        await user.press("4", "shift+tab")
        await user.sees("adjusted p", "chi-square")
        await user.press("shift+tab")
        await user.sees("5.01 ± 0.35")


@pytest.mark.parametrize(("method", "title"), [("medoids", "Medoids"), ("mixture", "Shares")])
def test_names_show_in_a_methods_own_table(method, title):
    words = ("--method", method, "--include", "island", "--group-names", "one,two,three")
    table = command("run", "penguins", "-k", 3, *words).stdout.partition(f"\n{title}\n")[2]
    assert "2 three" in table.partition("\n\n")[0]


@pytest.mark.parametrize("file", ["out.md", "out.svg"])
async def test_names_go_into_what_the_explorer_exports(tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    async with exploring("iris") as user:
        await user.press("4")
        await user.sees("% of rows")
        await user.press("enter", *"Tiny", "escape")
        await user.sees("0 Tiny")
        await user.press("e", *file, "enter")
        await user.sees("Wrote")
    assert ("● 0 Tiny" if file == "out.md" else "Tiny (n = 50)") in Path(file).read_text("utf-8")


async def test_names_do_not_push_a_cluster_out_of_the_profiles():
    async with exploring("iris", group_names="Small ones,Middling ones,Largest") as user:
        await user.press("4")
        await user.sees("overall")
        assert "2 Largest" in next(line for line in user.screen.splitlines() if " overall " in line)
