# The harness's rulings on one tick's claims, and what they add to the bank.
Tick tick
Verdict[] verdicts
Entry[] admitted
