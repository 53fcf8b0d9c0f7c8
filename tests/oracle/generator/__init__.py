"""Random Java programs for differential testing.

Any program that javac accepts is a test, so long as it ends and always takes the same path. An operation may therefore
throw; the rules only keep that rare. Programs end because loops are counted and methods call only earlier ones.
"""
