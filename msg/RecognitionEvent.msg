# A steady answer appeared, changed or left: the moments at which a robot should speak.

string APPEARED=appeared
string CHANGED=changed
string LEFT=left

std_msgs/Header header  # the camera image's
string kind
uint64 track_id
uint64 hypothesis_id    # pass it to `confirm` to accept this answer
string name             # empty for an unknown object
string best_name
float32 score
string[] categories
