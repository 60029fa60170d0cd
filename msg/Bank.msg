# The whole bank after one tick. Every line is on disk before it is published.
Tick tick
BankLine[] lines
