from django.apps import AppConfig


class SimulationJobsConfig(AppConfig):
    name = "combat.simulation_jobs"
    label = "jobs"  # stored in table names and in the migration history
