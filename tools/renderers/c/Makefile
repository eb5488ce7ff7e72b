# Builds the renderer against the reader kit's static library:
#
#   cargo build --release -p farfield-c && make -C tools/renderers/c

ROOT := ../../..
KIT ?= $(ROOT)/target/release/libfarfield_kit.a
OUT ?= farfield-sdl
CFLAGS ?= -O2

SOURCES := $(wildcard *.c)

$(OUT): $(SOURCES) $(wildcard *.h) $(ROOT)/shm_layout/include/farfield.h $(KIT)
	$(CC) -std=c11 -Wall -Wextra -Wpedantic -Werror $(CFLAGS) -I$(ROOT)/shm_layout/include $(shell sdl2-config --cflags) \
		$(SOURCES) $(KIT) $(shell sdl2-config --libs) -lGL -lm -lpthread -ldl -o $@
