//! What `--help` says after a command's flags: the formats that it reads and prints.

pub const REPLAY: &str = "\
A replay reads to the bag's end, even past the plan's. With --json, each tick has:
  tick, phase                Its number within `demonstration` or `execution`. The first subgoal is due on tick 0
  time                       The window's end, in seconds from the first image
  wrote                      The new lines of the bank
  subgoal, plan_step         The sentence and its place in the plan, or null
  next                       The `subgoal` and `time` of a timed switch, or null
  raw_answer                 What a model writer said. With --lies, the lies
  verdicts, subgoal_verdict  Each with `claim`, `verdict`, `reason` and `correction`
  hold, gaps                 Why the arm must hold, and which inputs were missing";

pub const RUNS: &str = "\
Only each bag's index is read, so damage in the middle of a file is left for `gamma audit` to find.

With --json, a run has `episode`, `bag`, `instruction`, `outcome`, `succeeded`, `reason`, `mark`, `started` (UTC),
`seconds`, `policy` and `tags`. Your mark decides `succeeded`. With none, it is true for `completed`, false for
`failed`, `refused` and `canceled`, and else null. An `unfinished` record has no end, a `foreign` one is not gamma's,
and a `newer` one needs a later gamma.

With --compare and --json, a group has `group`, `runs`, `successes`, `marked`, `unknown`, and `rate` and `difference`
as `value`, `low` and `high`. Each is compared with the first by name. Copies of one live episode count once.

--prune always spares a foreign or newer bag, a link, your own files in a bag's folder, and the lines in bank.sqlite.";

pub const AUDIT: &str = "\
With --json, a run has these keys, among others:
  cause       The likeliest cause of a failure
  divergence  The first tick at which the record disagrees with itself
  warning     Set if the file ends early. It is audited up to there
  latency     For a live run, the time from a window's last frame to its subgoal
  rules       `recorded` (null in bag formats 1 and 2), `today`, `are_the_same` and `what_if`. That is null if
              today's rules agree, and else has the first such tick's `seq` and `at`, `what` differs, and the
              `difference` in lines and subgoals, which is null if today's rules cannot judge the whole run
  what_if     The result of the flags under \"What if\"
For a folder, each of `runs` has the keys of `gamma runs`, and `cause`, `damage`, `finding`, `is_divergent` and
`is_judged_otherwise`. `refused` has each bag that cannot be audited, with its `reason`.

An audit notes a claim that waits for 3 ticks, a correction, a hold or a still hand for 5 ticks, a latched hold, a gap
in the inputs, a setback, and a tick that ends at an impossible time. A run is `clean` only if it succeeded, is whole,
has no note, and has no step on a model's word.

With a reference, it gives the GAMMA paper's measures: the share of execution ticks with the reference's words, the
median distance from its points, the median lag of a switch in ticks, and the switches that are over a tick early.

A what-if uses the recorded windows, unless the detector, tick, frame or classes change. Then the recorded frames are
grounded again. A model's recorded answers are kept, and so do not react to a bank that has changed. The bag of --out
lacks the mark, the tags, Baton's gates and the arm's topics.

The exit code is 0 if the record agrees with itself as far as it can be read, 1 if it does not, and 2 for a refusal.
For a folder, it is also 1 if a bag cannot be audited.";

pub const CORPUS_RECORDS: &str = "\
Each bag is grounded again, and goes through the tick that serves the agents, so a record's prompt is the served one.

`build` makes a record for each tick. Its target is the facts that the window shows, or NONE. A completion that the
reference does not bear out is counted in `disagreements`, and its tick is left out.

`rollout` makes one for each change of the bank or the subgoal, on the bank of --writer. Its target is the reference's
subgoal, or within a tick of a change, the one that the bank shows to be due.

A point over 2 px from each one in its prompt is moved to the nearest within 14 px. With none, its line is left out,
and counted in `unknowable`. What cannot be used is named, and counted in `skipped_bags` or `skipped_sentences`.
The same command resumes, and makes again what has a newer reference.";

pub const CORPUS_SCORE: &str = "\
Each score is a share:
  exact_match, exact_match_on_events  Ticks with exactly the target's lines: of all, and of those that have any
  recall, precision                   Target lines that were written, and the reverse, within a tick and 14 px
  known_points                        Written points within 2 px of a detection or a point of the bank
  reasoner_accuracy                   Ticks whose proposal is the reference's, within a tick and 14 px
  reasoner_accuracy_on_the_tick       The same, with no tick's grace
  writer_drafts_accepted, reasoner_drafts_accepted
                                      Answers that equal their draft whole";

pub const CORPUS_PLAN: &str = "\
A line of the file is one bank, of a writer's lines:
  {\"instruction\": \"...\", \"bank\": [\"initial scene: red cube at <121, 163>\"], \"subgoal\": \"...\"}
An object is the one of its class that was last within 14 px of its point. The command prints how many `banks` there
are, and on how many the plan has `agreed`, and names each other one.";

pub const DETECTOR_LABEL: &str = "\
--coco takes the file, or an unzipped export's folder, from CVAT, Label Studio, Roboflow or VIA. Its categories must be
the pack's classes. A turned box becomes the upright box around it, and a photo is turned upright by its EXIF. A file
that has a photo's size from before that turn is refused, unless it is Label Studio's, as the boxes could be on either.";
