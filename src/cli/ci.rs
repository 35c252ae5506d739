//! What the CI service says about the job that bootdiff runs in.

use bootdiff::Timeline;

/// For each service: the variable that shows it, and then those that hold the commit, the branch and the
/// address of the job. Of several variables, the first that is set counts.
const SERVICES: [(&str, [&str; 3]); 4] = [
    ("GITHUB_ACTIONS", ["GITHUB_SHA", "GITHUB_HEAD_REF GITHUB_REF_NAME", ""]),
    ("GITLAB_CI", ["CI_COMMIT_SHA", GITLAB_BRANCH, "CI_JOB_URL"]),
    ("BUILDKITE", ["BUILDKITE_COMMIT", "BUILDKITE_BRANCH", "BUILDKITE_BUILD_URL"]),
    ("JENKINS_URL", ["GIT_COMMIT", JENKINS_BRANCH, "BUILD_URL"]),
];
const GITLAB_BRANCH: &str = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_REF_NAME";
const JENKINS_BRANCH: &str = "CHANGE_BRANCH BRANCH_NAME GIT_LOCAL_BRANCH GIT_BRANCH";

fn variable(name: &str) -> Option<String> {
    // Buildkite gives the word HEAD for a build that was started by hand.
    std::env::var(name).ok().filter(|value| !value.is_empty() && value != "HEAD")
}

/// GitHub has no variable for the address of a run.
fn github_address() -> Option<String> {
    let [server, repository, run] =
        ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"].map(variable);
    Some(format!("{}/{}/actions/runs/{}", server?, repository?, run?))
}

/// Notes the commit, the branch and the address of the job, unless the run has them already.
pub fn describe(mut run: Timeline) -> Timeline {
    let Some((_, places)) = SERVICES.iter().find(|(sign, _)| variable(sign).is_some()) else {
        return run;
    };
    for (key, names) in ["commit", "branch", "url"].into_iter().zip(places) {
        let value =
            if names.is_empty() { github_address() } else { names.split(' ').find_map(variable) };
        if let Some(value) = value
            && run.meta(key).is_none()
        {
            run.set_meta(key, &value);
        }
    }
    run
}
