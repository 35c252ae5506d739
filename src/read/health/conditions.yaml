# What the status of any resource says about its health. Workloads, pods, nodes, Helm's records and
# Argo CD's applications have rules of their own.

# A resource is not ready while one of these conditions is False. Otherwise the first of them that it has
# says whether it is ready, and since when.
readiness: [Ready, Healthy, Available, Programmed]

# A resource that calls itself ready has not finished while one of the first is False, or one of the second True.
done: [MachinesReady, MachinesUpToDate]
busy: [RollingOut]

# A resource is broken if one of these is False, even while it calls itself ready.
good: [Accepted, Admitted, Established, NamesAccepted, Released, ResolvedRefs, Succeeded, Synced]

# A resource is broken if one of these is True. Argo CD lists a condition without a status, which
# counts as True. A resource is also broken if it gains a condition that the baselines lack, and
# whose name ends in one of these.
bad:
  [ComparisonError, Degraded, Error, ErrorOccurred, Failed, InvalidSpec, InvalidSpecError, NotReady,
   PartiallyInvalid, Stalled, SyncError]

# A resource is broken if any of its conditions gives one of these reasons.
bad-reasons: [FailedGetScale, InvalidSpec, JobFailed, ProgressDeadlineExceeded, RolloutAborted]

# A condition that gives one of these reasons is not held against the resource: somebody has asked
# for it.
excuses: [ReconcilePaused]

# These conditions change in healthy clusters too, so the baselines teach nothing about them.
fickle:
  [AbleToScale, Active, DisruptionAllowed, Issuing, Progressing, Reconciling, ScalingActive, ScalingLimited,
   Updating, Upgradeable, Warning]

# For a resource whose `phase`, `state`, `status` or `health` is all that it says. Any other word is healthy
# unless the baselines have another. A good word is healthy even then.
phases:
  good: [Active, Available, Bound, Deployed, Green, Healthy, OK, Ready, Running, Synced]
  pending:
    [Creating, Deploying, Initializing, InstallReady, Installing, NotReady, Pending, Progressing,
     Provisioning, Reconciling, Starting, Unknown, Updating, Upgrading]
  broken: [CreateFailed, Degraded, Error, Failed, Failure, Lost, Red, Rejected, Unhealthy]

# A resource that runs once has ended well if one of these is its phase, or a condition that is True.
successes: [Complete, Completed, Succeeded]
