# A named text.
string name
string value
