// The whole device library.
#pragma once

#include "barrier.h"
#include "group.h"
