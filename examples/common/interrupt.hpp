// Ctrl-C or SIGTERM as a request to stop, so that the outputs of a camera's run are complete.
#pragma once

namespace examples {

/// A second such signal ends the program at once.
void catch_interrupt();
/// The signal's number, or 0.
int interruption();
inline bool interrupted() { return interruption() != 0; }

}  // namespace examples
