# These two run on the course's server. They need only curl and tar.
remote-check:
	@sh remote.sh check

remote-submit:
	@sh remote.sh submit

.PHONY: remote-check remote-submit
