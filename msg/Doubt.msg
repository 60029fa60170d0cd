# An object whose whereabouts were lost as others like it, or like its cover, moved out of sight.
Object subject
# It is, or is under, one of these.
Object[] candidates
