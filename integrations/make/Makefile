# Partitions each graph in GRAPHS. With SERVER=URL, a service does the work.
GRAPHS ?= ../../examples
SERVER ?= $(TPU_PARTITIONER_SERVER)

.PHONY: all
all: $(patsubst $(GRAPHS)/%.json,out/%.json,$(wildcard $(GRAPHS)/*.json))

# A failed run leaves the output as it was, so Make never takes half a file for a result.
out/%.json: $(GRAPHS)/%.json out/version
	tpu-partitioner run '$<' -o '$@' --server='$(SERVER)'

# Written only when the version changes, which makes every result out of date.
out/version: FORCE
	@mkdir -p out
	@tpu-partitioner --version | cmp -s - $@ || tpu-partitioner --version > $@

FORCE:
