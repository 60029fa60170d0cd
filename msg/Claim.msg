# A line that a writer proposes for the bank.
string text
# Empty when the text is none of the pack's sentences.
Event[<=1] event
