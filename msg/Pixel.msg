# A point in the policy's image frame. It prints as <row, col>.
int32 row
int32 col
