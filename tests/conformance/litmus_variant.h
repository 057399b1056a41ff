// The forms in which a litmus test is run.
#pragma once

// Lifting moves each workgroup to a GPU of its own, and each scope one level out.
enum Variant : unsigned char { kAsWritten, kLifted, kPlainAsRelaxed };
