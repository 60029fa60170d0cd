# A named list of numbers.
string name
float64[] values
