# One of the pack's sentences, with its slots filled.
string sentence
Argument[] arguments
