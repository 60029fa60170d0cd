# What fills one slot of a sentence. Exactly one of the three values is present.
string slot
Object[<=1] object
uint32[<=1] number
string[<=1] word
