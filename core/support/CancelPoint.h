#pragma once

namespace quantlens {

/// Throws Cancelled if the job of this thread's CancelScope is. For loops over all ops that lie far
/// below anything that knows of a job.
void cancelPoint();

} // namespace quantlens
