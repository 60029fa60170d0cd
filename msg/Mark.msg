# Whether an episode did what it was told, as the operator saw it.
string episode
bool succeeded
string note
