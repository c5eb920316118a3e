# The answer for one frame. Sent for every frame, also with nothing in view.
# Scores run from 0 to 1, higher for surer; a name or category is given from 0.5 up.

std_msgs/Header header            # the camera image's
uint64 track_id                   # 0: nothing in view. Ids never repeat and stay under 2^53.
uint64 hypothesis_id              # pass it to `confirm` to accept this answer

string name                       # empty for an unknown object
string best_name                  # the likeliest name, known or not
float32 score                     # of best_name
string[] categories               # those present: colours, other properties, then kinds
float32[] category_scores         # one for each of `categories`

string[] candidate_names          # the few likeliest names, best first
float32[] candidate_scores
string[] known_categories         # every category of the memory, present or not
float32[] known_category_scores

sensor_msgs/RegionOfInterest roi  # in the rectified left image
geometry_msgs/Point position      # metres in the camera's optical frame; NaN without depth
LessonProgress lesson
