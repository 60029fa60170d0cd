# Every stage's message for one decided tick. The conductor keeps it, so that it outlives the stage that made it.
Claims claims
Verdicts verdicts
Bank bank
Proposal proposal
Decision decision
