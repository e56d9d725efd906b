// Its Makefile was saved by an editor that turns tabs into spaces.
int main() {}
