# Where the tracked object is in one frame. Sent for every frame, also with nothing in view.

std_msgs/Header header            # the camera image's
uint32 image_width                # of the rectified left image
uint32 image_height
bool has_colour                   # false for a grey camera
uint64 hidden_track_id            # with nothing in view: the track of an object that is only covered
uint64 track_id                   # 0: nothing in view, and the fields below mean nothing
bool in_doubt                     # it looks unlike its track: a bad mask, or the start of a swap
bool key_frame                    # the network drew it; otherwise optical flow has carried it here
sensor_msgs/RegionOfInterest roi  # in the rectified left image
geometry_msgs/Point position      # metres in the camera's optical frame; NaN without depth
float64 bearing_right             # radians from the optical axis; known for every camera
float64 bearing_down
