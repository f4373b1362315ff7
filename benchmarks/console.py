def with_many_alarms(run):
    raise NotImplementedError
