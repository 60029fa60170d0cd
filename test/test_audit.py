"""`gamma audit`: verifying, diagnosing and judging again."""

import json
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from rig.defects import PLANTERS, Bed, frozen_arm, is_found, wrong_point
from rig.episodes import CAMERA, RECORDINGS, ROOT, assert_refused, gamma, recording
from rig.records import ORACLE, Run, audit, record, write_reference
from rig.scene import repeating


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_clean_run_is_verified_and_raises_nothing(recorded, tmp_path, name):
    found = audit(recorded(name), "--reference", write_reference(tmp_path / "reference", name))
    assert [found[key] for key in ("divergence", "warning", "defects", "notes")] == [None, None, [], []]
    agreement = found["agreement"]
    assert agreement["adopted_switches"] == agreement["switches"] == len(ORACLE[name]) - 1
    assert (agreement["premature_switches"], agreement["wrong_object_ticks"]) == (0, 0)
    assert agreement["content_match"] > 0.8
    assert agreement["grounding_px"] < 6


@pytest.mark.parametrize("planter", [it for planters in PLANTERS.values() for it in planters])
def test_a_planted_defect_is_given_to_its_kind_and_tick(recorded, tmp_path, planter):
    is_right, defects = is_found(planter(Bed("pick_and_place", recorded("pick_and_place"), tmp_path, random.Random(0))))
    assert is_right, defects
    assert defects[0]["line"] is not None or defects[0]["absent"] or planter is frozen_arm


def test_a_wrong_point_is_traced_to_the_line_that_last_placed_its_object(recorded, tmp_path):
    planted = wrong_point(Bed("demo", recorded("demo"), tmp_path, random.Random(0)))
    said = gamma("audit", planted.bag, "--reference", planted.reference).stdout
    assert "grounding  execution tick" in said
    assert ": observed: the container hiding the " in said.partition("  line ")[2].splitlines()[0]


def reword(items, at):
    target = getattr(items[at], "entry", items[at])
    field = "text" if hasattr(target, "text") else "claim"
    setattr(target, field, getattr(target, field) + ".")


def swap(items, at):
    items[at - 1], items[at] = items[at], items[at - 1]


@pytest.mark.parametrize("edit", [reword, list.pop, swap])
@pytest.mark.parametrize(
    ("topic", "field"), [("new_lines", "lines"), ("bank", "lines"), ("verdicts", "verdicts"), ("verdicts", "admitted")]
)
def test_a_changed_removed_or_reordered_line_or_verdict_is_found_at_its_tick(recorded, tmp_path, topic, field, edit):
    run = Run.read(recorded("demo"))
    message = next(it for it in run.on(topic) if len(getattr(it, field)) > 1)
    edit(getattr(message, field), 1)
    assert audit(run.write(tmp_path / "bag"))["divergence"]["seq"] == message.tick.seq


@pytest.mark.parametrize("topic", ["window", "claims", "verdicts", "new_lines", "proposal", "decision"])
def test_a_missing_doubled_or_swapped_message_is_found_at_its_tick(recorded, tmp_path, topic):
    run = Run.read(recorded("button_unmask"))
    places = [at for at, it in enumerate(run.records) if it.topic == f"/gamma/{topic}"]
    one, other = (run.records[at] for at in places[3:5])
    swapped = {places[3]: one._replace(message=other.message), places[4]: other._replace(message=one.message)}
    for name, records, seq in [
        ("missing", [it for it in run.records if it is not one], 3),
        ("doubled", [*run.records[: places[3]], one, *run.records[places[3] :]], 4),
        ("swapped", [swapped.get(at, it) for at, it in enumerate(run.records)], 3),
        ("last", [it for at, it in enumerate(run.records) if at != places[-1]], len(places) - 1),
    ]:
        assert audit(replace(run, records=records).write(tmp_path / name))["divergence"]["seq"] == seq, name


def test_a_changed_ruling_on_a_subgoal_and_a_missing_last_tick_are_found(recorded, tmp_path):
    run = Run.read(recorded("button_unmask"))
    assert audit(run.write(tmp_path / "unchanged", "SQLITE3"))["divergence"] is None
    last = run.on("decision")[-1].tick
    shorter = [it for it in run.records if getattr(it.message, "tick", None) != last]
    assert audit(replace(run, records=shorter).write(tmp_path / "short"))["divergence"]["seq"] == last.seq
    verdict = run.on("decision")[2].verdict[0]
    verdict.reason = "in other words"
    assert audit(run.write(tmp_path / "reworded"))["divergence"] is None
    verdict.kind = verdict.KIND_DEFER
    assert "in other words" in audit(run.write(tmp_path / "changed"))["divergence"]["what"]


@pytest.mark.parametrize("harm", [lambda data, at: data[:at], lambda data, at: data[:at] + b"\0" * 9 + data[at + 9 :]])
def test_a_cut_or_damaged_bag_is_audited_up_to_there_with_a_warning(recorded, tmp_path, harm):
    whole, data = audit(recorded("demo")), next(recorded("demo").glob("*.mcap")).read_bytes()
    (tmp_path / "harmed.mcap").write_bytes(harm(data, len(data) // 2))
    found = audit(tmp_path / "harmed.mcap", "--report", tmp_path / "report.html")
    assert (found["divergence"], found["bank"]) == (None, whole["bank"][: len(found["bank"])])
    assert 5 < found["ticks"] < whole["ticks"]
    assert "cut short or damaged" in gamma("audit", tmp_path / "harmed.mcap").stderr


def test_what_is_no_record_or_is_of_a_newer_format_is_refused(recorded, tmp_path):
    assert_refused(gamma("audit", ROOT / "test/data/repick.mcap"), "no record of gamma's", "gamma replay --out")
    data = next(recorded("demo").glob("*.mcap")).read_bytes()
    (tmp_path / "newer.mcap").write_bytes(data.replace(b"format_version\1\0\0\0003", b"format_version\1\0\0\0009", 1))
    (tmp_path / "stump.mcap").write_bytes(data[:200])
    assert_refused(gamma("audit", tmp_path / "stump.mcap"), "is cut short", "holds no /gamma/window")
    assert_refused(gamma("audit", tmp_path / "newer.mcap"), "it has format 9", "upgrade gamma")
    assert_refused(gamma("audit", recorded("demo"), "--report", tmp_path / "newer.mcap"), "exists")


RELEASED = ROOT / "test/data/release_6da896f"


@pytest.mark.parametrize("bank", sorted(RELEASED.glob("*.bank.txt")), ids=lambda it: it.name)
def test_what_the_last_release_recorded_is_whole_with_its_bank_and_has_a_report(tmp_path, bank):
    run = gamma("audit", RELEASED / bank.name.partition(".")[0], "--json", "--report", tmp_path / "report.html")
    found = json.loads(run.stdout)
    assert (run.returncode, found["warning"], found["bank"]) == (0, None, bank.read_text().splitlines())
    assert (tmp_path / "report.html").read_text().count('class="tick"') == found["ticks"]


@pytest.mark.parametrize(("version", "ticks", "note"), [(1, 34, "as told"), (2, 37, None), (3, 37, None)])
def test_a_bag_of_each_format_opens_whole_and_so_does_its_copy_in_sqlite(tmp_path, version, ticks, note):
    bag = ROOT / f"test/data/bag_format_{version}"
    for path in bag, Run.read(bag).write(tmp_path / "copy", "SQLITE3"):
        found = audit(path)
        assert (found["divergence"], found["warning"], found["outcome"]) == (None, None, "completed")
        assert (found["ticks"], found["mark"] and found["mark"]["note"]) == (ticks, note)
        assert "completed: lift the cup at <96, 168>" in found["bank"][-2:]


@pytest.mark.parametrize("version", [2, 3])
def test_a_copy_with_no_definitions_as_humble_writes_it_opens_whole(tmp_path, version):
    bag = ROOT / f"test/data/bag_format_{version}"
    copy = Run.read(bag).write(tmp_path / "copy", "SQLITE3")
    with closing(sqlite3.connect(next(copy.glob("*.db3")))) as file:
        file.execute("DROP TABLE message_definitions")
    assert audit(copy) == audit(bag) | {"bag": str(copy)}


def test_under_other_rules_a_difference_is_shown_as_a_what_if_and_the_exit_code_stays_0(recorded, tmp_path):
    """A hand that stays high stands in for a harness that asks more of a press."""
    run = Run.read(recorded("button_unmask"))
    for hand in (hand for window in run.on("window") for sample in window.robot for hand in sample.hand):
        hand.position.z += 0.1
    same = gamma("audit", run.write(tmp_path / "same"))
    assert (same.returncode, "Divergent at execution tick" in same.stdout) == (1, True)

    harness = next(it for it in run.on("setup") if it.node == "harness")
    today, harness.rules = harness.rules, "earlier"
    other = gamma("audit", run.write(tmp_path / "other"), "--report", tmp_path / "report.html")
    assert (other.returncode, "Divergent" in other.stdout) == (0, False)
    assert "That is a what-if, and no damage" in other.stdout
    assert "- completed: press the button" in other.stdout.partition("What if today's rules had judged it:")[2]
    assert "Under today's rules, the record has" in (tmp_path / "report.html").read_text()
    rules = audit(tmp_path / "other")["rules"]
    assert (rules["recorded"], rules["today"], rules["are_the_same"]) == ("earlier", today, False)
    assert rules["what_if"]["difference"]["first_changed_subgoal"]["seq"] == rules["what_if"]["seq"]
    runs = json.loads(gamma("audit", tmp_path, "--json").stdout)["runs"]
    assert [(it["is_divergent"], it["is_judged_otherwise"]) for it in runs] == [(False, True), (True, False)]


def test_a_record_whose_pack_todays_rules_refuse_is_still_checked_for_damage(recorded, tmp_path):
    run = Run.read(recorded("button_unmask"))
    harness = next(it for it in run.on("setup") if it.node == "harness")
    next(it for it in harness.pack if it.name.endswith(".jinja")).value = "{{ a_variable_that_is_gone }}"
    assert_refused(gamma("audit", run.write(tmp_path / "same")), "its pack cannot be read")
    harness.rules = "earlier"
    found = audit(run.write(tmp_path / "other"), "--report", tmp_path / "report.html")
    assert (found["divergence"], found["bank"]) == (None, audit(recorded("button_unmask"))["bank"])
    assert "its pack cannot be read" in found["rules"]["what_if"]["what"]
    assert audit(tmp_path / "other", "--pack", "robomme")["what_if"]["difference"]["changes"] == []
    run.on("new_lines")[0].lines[0].entry.text += "."
    assert audit(run.write(tmp_path / "edited"))["divergence"]["seq"] == 0


def test_a_tick_takes_no_more_room_late_in_a_long_run_than_in_a_short_one(tmp_path):
    largest = []
    for repeats in (12, 60):
        episode = repeating(tmp_path / f"pack_{repeats}", repeats, seconds=6)
        run = Run.read(record(episode, tmp_path / f"bag_{repeats}"))
        assert run.on("decision")[-1].subgoal[0].text == "all tasks completed"
        # A window lists the passes over the plate so far, up to a fixed 256.
        for window in run.on("window"):
            window.passes = []
        sizes = Counter()
        for message in (it.message for it in run.records if it.topic != "/gamma/bank" and hasattr(it.message, "tick")):
            sizes[message.tick.seq] += len(run.types.serialize_cdr(message, message.__msgtype__))
        largest.append(max(sizes.values()))
    assert largest[1] < 1.1 * largest[0]


def test_a_reference_as_people_type_it_gives_the_same_or_names_its_line(recorded, tmp_path):
    bag, file = recorded("repick"), write_reference(tmp_path / "reference", "repick")
    text, clean = file.read_text(), audit(bag, "--reference", file)
    typed = text.replace("pick up", "Pick\u00a0 up").replace(", 178>", ",178 >").replace('"}\n', '."}\r\n\r\n')
    file.write_text(typed, encoding="utf-8-sig")
    assert audit(bag, "--reference", file) == clean
    first, second, *_ = text.splitlines()
    for content, cause in [
        (f"{first}\n{second[:-1]}", "line 2"),
        (f"{second}\n{first}", "its time goes back"),
        (first.replace("subgoal", "goal"), "missing field `subgoal`"),
        (first.replace("16.05", "1700000000"), "seconds from the first image"),
        ("", "it holds no subgoal"),
    ]:
        file.write_text(content)
        assert_refused(gamma("audit", bag, "--reference", file), cause)


def test_with_no_reference_the_record_shows_deferrals_corrections_stalls_and_gaps(recorded, tmp_path):
    episode = recording("pick_and_place")
    lost = episode.on(CAMERA)[9]
    lying = record(
        episode.with_records(it for it in episode.records if it is not lost), tmp_path / "lying", "--lies", 60
    )
    notes = audit(lying)["notes"]
    assert {"deferral", "correction"} < {it["kind"] for it in notes}
    assert next((it["tick"], it["what"]) for it in notes if it["kind"] == "gap") == (3, "1 of 4 frames missing")
    frozen = frozen_arm(Bed("pick_and_place", recorded("pick_and_place"), tmp_path, random.Random(0)))
    assert [abs(it["tick"] - frozen.tick) <= 1 for it in audit(frozen.bag)["notes"] if it["kind"] == "stall"] == [True]


def test_a_what_if_shows_whether_another_setting_would_have_saved_the_run(tmp_path):
    pack = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack") / "pack.yaml"
    pack.write_text(pack.read_text().replace("below: 0.036", "below: 0.01"))
    bag = record(replace(recording("button_unmask"), pack=str(pack)), tmp_path / "bag")
    shutil.rmtree(pack.parent)
    write_reference(bag / "reference.jsonl", "button_unmask")
    for flags in [("--set", "sentences.press.evidence.0.dipped_in.below=0.036"), ("--pack", "robomme")]:
        found = audit(bag, *flags)
        assert ([it["kind"] for it in found["defects"]], found["what_if"]["audit"]["defects"]) == (["memory"], [])
        assert found["what_if"]["difference"]["first_changed_subgoal"]["tick"] == 6
    said = gamma("audit", bag, *flags).stdout
    assert "+ completed: press the button" in said
    assert "The frames after it belong to the old run" in said
    assert_refused(gamma("audit", bag, "--set", "detector.min_scor=0.5"), "min_scor")
    assert_refused(gamma("audit", bag, "--set", "tasks.99.script=x"), "no place in a list")


def test_a_what_if_can_ground_the_frames_again_or_switch_the_harness_back_on(recorded, tmp_path):
    assert audit(recorded("repick"), "--detector", "compact")["what_if"]["difference"]["changes"] == []
    assert audit(recorded("button_unmask"), "--set", "detector.min_score=0.99")["what_if"]["difference"]["changes"]
    unguarded = record(recording("pick_and_place"), tmp_path / "bag", "--lies", 50, "--without", "defer,correct,reject")
    write_reference(unguarded / "reference.jsonl", "pick_and_place")
    found = audit(unguarded, "--without", "nothing", "--writer", "rules")
    assert (found["divergence"], bool(found["defects"]), found["what_if"]["audit"]["defects"]) == (None, True, [])


def test_a_folder_of_bags_is_summed_up_by_task_and_defect(recorded, tmp_path):
    bags = tmp_path / "bags"
    for name in ("demo", "repick"):
        shutil.copytree(recorded(name), bags / name)
    planted = wrong_point(Bed("demo", recorded("demo"), tmp_path, random.Random(0)))
    shutil.copy(planted.reference, shutil.copytree(planted.bag, bags / "planted") / "reference.jsonl")
    run = gamma("audit", bags, "--json", "--report", tmp_path / "summary.html")
    unmask, repick = sorted(json.loads(run.stdout)["tasks"], key=lambda it: -it["runs"])
    assert (run.returncode, unmask["runs"], repick["runs"], repick["unreferenced"]) == (0, 2, 1, 1)
    assert unmask["defects"] == {"memory": 0, "grounding": 1, "timing": 0, "policy": 0}
    assert "grounding at execution tick" in (tmp_path / "summary.html").read_text()

    (bags / "robots").mkdir()
    shutil.copy(ROOT / "test/data/repick.mcap", bags / "robots")
    run = gamma("audit", bags)
    assert (run.returncode, "robots: it holds no /gamma/window" in run.stdout) == (1, True)


def test_input_past_a_limit_is_refused(recorded, tmp_path):
    with (tmp_path / "reference").open("wb") as file:
        file.truncate(65 << 20)
    assert_refused(gamma("audit", recorded("demo"), "--reference", tmp_path / "reference"), "limit of 64 MB")
    run = Run.read(recorded("button_unmask"))
    (spec, *_), laughs = next(it.pack for it in run.on("setup") if it.pack), "a0: &a0 [ha, ha]\n"
    laughs += "".join(f"a{level}: &a{level} [{f'*a{level - 1}, ' * 9}]\n" for level in range(1, 30))
    for name, spec.value, cause in [
        ("large", "#" * (2 << 20), "limit of 1 MB"),
        ("laughs", laughs, "repetition limit"),
    ]:
        assert_refused(gamma("audit", run.write(tmp_path / name)), cause)
