# The lines that one tick has added to the bank. A bag holds these in place of each tick's whole bank.
Tick tick
BankLine[] lines
