// The whole device library.
#pragma once

#include "barrier.h"
