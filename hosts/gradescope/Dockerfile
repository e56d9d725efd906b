# For Gradescope's "Manual Docker Configuration". Build it in the unpacked bundle.
ARG BASE=gradescope/autograder-base:ubuntu-22.04
FROM $BASE
COPY . /autograder/source
RUN cp /autograder/source/run_autograder /autograder/ && chmod +x /autograder/run_autograder \
    && sh /autograder/source/setup.sh
