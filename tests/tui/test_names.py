"""Groups with names."""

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
        assert "large" not in user.screen
        await user.press("-")
        await user.sees("2 large")


async def test_the_groups_page_has_the_means_and_the_tests():
    async with exploring("iris") as user:
        await user.press("4", "shift+tab")
        await user.sees("adjusted p", "chi-square")
        await user.press("shift+tab")
        await user.sees("5.01 ± 0.35")
