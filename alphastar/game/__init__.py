"""The game as every engine presents it: vocabulary, rules, observations, actions, masks and z."""
