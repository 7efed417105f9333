void write_pick() {}
