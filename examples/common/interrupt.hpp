// Ctrl-C as a request to stop, so that the outputs of a camera's run are complete.
#pragma once

namespace examples {

/// A second Ctrl-C ends the program at once.
void catch_interrupt();
bool interrupted();

}  // namespace examples
