# One line of the bank.
# Its place in the bank, from 0.
uint32 index
# The tick that wrote it.
uint32 seq
Entry entry
# SHA-256, in hexadecimal, over the previous line's hash and this line's other fields.
string hash
