HIPCC ?= hipcc
FLAGS = -O3 -g -std=c++17 -Wall -Werror --offload-arch=gfx90a --offload-arch=gfx942 -fgpu-rdc

# The archive comes first, and the host needs nothing from it.
program: libsignals.a main.o launch.o
	$(HIPCC) $(FLAGS) --hip-link -Wl,-L,. -lsignals -lsignals main.o launch.o -lamdhip64 -pthread -o $@

libsignals.a: signals.hip
	$(HIPCC) $(FLAGS) --emit-static-lib $< -o $@

main.o: main.cpp
	$(HIPCC) $(FLAGS) -MMD -MP -c $<

launch.o: launch.hip
	$(HIPCC) $(FLAGS) -Xarch_device -O2 -mllvm -amdgpu-early-inline-all=true -c $<
