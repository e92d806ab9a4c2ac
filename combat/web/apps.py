from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "combat.web"

    def ready(self) -> None:
        from combat.campaigns.locks import campaign_changed
        from combat.web.live import pubsub

        campaign_changed.connect(pubsub.notify_workers)
