"""The rows of the table, and the command that runs one episode of each."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from robomemarena.job import SCENE_ERROR, Setting
from robomemarena.tasks import DRAWERS, SEARCHES, TOP, stow, task_for
from scoring import NotScored

HERE = Path(__file__).parent
METHODS = {
    "oracle": "the true subtask, with a scripted approach",
    "gamma": "GAMMA's subgoals, with the same approach",
    "unstaged": "the true subtask, and nothing stages the hand",
    "both": "GAMMA's subgoals, and Baton stages the hand",
    "no_transitions": "as `both`, explored and run with Baton's three transitions off",
    "unchecked": "as `both`, and on its memory, with the transitions off",
    "baton": "as `both`, on the benchmark's fixed list of subtasks",
}
ABLATIONS = ("no_transitions", "unchecked")
WITH_BATON = ("both", "baton", *ABLATIONS)
EXPLORED_SEED = 50
# Attempts for each subtask. The second is every way that the search has for a full hand.
BUDGET, BUDGET_WITH_THE_SAME_GRASP = 20, 8
# How `gamma baton` begins an error that is the policy server's.
POLICY_ERROR = "error: the policy could not be asked"
# How it ends one for a step that the exploration has left without a skill, which is the method's own failure.
NO_SKILL_ERROR = "run `gamma baton explore`"


class NoPolicy(NotScored):
    pass


class Commands(NamedTuple):
    python: str
    checkout: Path
    folder: Path
    policy_url: str | None

    def check_python(self) -> None:
        tried = subprocess.run(
            [self.python, "-c", "import robomemarena.lockstep, robosuite"], capture_output=True, text=True
        )
        if tried.returncode:
            raise NotScored(
                f"{self.python} cannot run the benchmark; name its --python. {tried.stderr.splitlines()[-1]}"
            )

    def explore(self, method: str, setting: Setting) -> None:
        """It goes on from what the memory holds. A spent budget is the method's failure, which its runs will show."""
        # Once it has ended, the memory must stay the same for all of them.
        if (ended := self.folder / f"explore_{memory_of(method, setting.task)}.ended").exists():
            return
        explorer = "no_transitions" if method == "no_transitions" else "both"
        seen = setting._replace(seed=EXPLORED_SEED, occupied=TOP)
        chains = [(task_for(setting.task).steps, BUDGET)]
        if setting.task in SEARCHES:
            # It may end in any drawer. Once its ending is known, the whole of it need not be run.
            first, *others = (stow(it, "butter") for it in DRAWERS)
            chains = [(first, BUDGET), *chains, *((it, BUDGET_WITH_THE_SAME_GRASP) for it in others)]
        for steps, budget in chains:
            flags = ["--level-standoffs-cm", "15,9,22", "--budget", str(budget)]
            command = self._baton("explore", explorer, ", then ".join(steps), seen, *flags)
            _run(command, self.folder / f"explore_{memory_of(method, setting.task)}.log", (0, 1))
        ended.touch()

    def run(self, method: str, setting: Setting, result: Path) -> None:
        if method in WITH_BATON:
            task, is_fixed = task_for(setting.task), method == "baton" and setting.task in SEARCHES
            instruction = ", then ".join(task.steps) if is_fixed else task.instruction
            command = self._baton("run", method, instruction, setting)
        else:
            flags = {"oracle": [], "unstaged": ["--unstaged"], "gamma": ["--pack", "robomemarena"]}
            command = [*self._python("episode", setting), *flags[method]]
        # The simulator writes its scores as it ends, whatever has ended it.
        unfinished = result.with_suffix(".unfinished")
        unfinished.unlink(missing_ok=True)
        try:
            _run(
                [*command, f"--result={unfinished}"],
                result.with_suffix(".log"),
                (0, 1) if method in WITH_BATON else (0,),
            )
        except NoPolicy:
            raise
        except NotScored:
            # Once the arm has moved, any other refusal is Baton's own failure too.
            if not (unfinished.exists() and json.loads(unfinished.read_text())["steps"]):
                raise
        unfinished.replace(result)

    def _python(self, module: str, setting: Setting) -> list[str]:
        policy = [f"--policy-url={self.policy_url}"] if self.policy_url else []
        return [self.python, "-m", f"robomemarena.{module}", str(self.checkout), *setting.flags(), *policy]

    def _baton(self, verb: str, method: str, instruction: str, setting: Setting, *flags: str) -> list[str]:
        embodiment = "robomemarena" if self.policy_url else str(HERE / "stand_in.yaml")
        place = ["--pack", "robomemarena", "--robot", str(HERE / "panda.yaml"), "--embodiment", embodiment]
        if method in ABLATIONS:
            place += ["--without", "invocation,handoff,lookahead"]
        memory = ["--file", str(self.folder / f"baton_{memory_of(method, setting.task)}.sqlite")]
        return ["gamma", "baton", *memory, verb, instruction, *place, *flags, "--", *self._python("lockstep", setting)]


def memory_of(method: str, task: int) -> str:
    """Each scene has one that `both` explores, and one for `no_transitions`. The two searches share a scene."""
    scene = SEARCHES[0] if task in SEARCHES else task
    return f"{scene}_no_transitions" if method == "no_transitions" else str(scene)


def _run(command: list[str], log: Path, endings: tuple[int, ...]) -> None:
    with log.open("a") as file:
        start = file.tell()
        code = subprocess.run(command, stdout=file, stderr=subprocess.STDOUT, stdin=subprocess.DEVNULL).returncode
    if code not in endings:
        lines = log.read_bytes()[start:].decode().splitlines()
        if any(it.startswith("error: ") and it.endswith(NO_SKILL_ERROR) for it in lines):
            return
        if lost := [it for it in lines if it.startswith(POLICY_ERROR)]:
            raise NoPolicy(lost[0].removeprefix("error: "))
        named = [it.removeprefix(SCENE_ERROR) for it in lines if it.startswith(SCENE_ERROR)]
        raise NotScored(named[0] if named else f"it ended with code {code}; see {log}")
