"""A user's chain config under a name that fixtures can give in place of a fork's."""

from attrs import frozen

from ethfixtures.models.config import Config


@frozen(eq=False)
class Network:
    name: str
    config: Config

    def under(self, stated: Config | None) -> Config:
        """This config, with whatever a fixture's own states laid over it."""
        ours = self.config
        if stated is None:
            return ours
        return Config(
            ours.chain_id if stated.chain_id is None else stated.chain_id,
            {**ours.blob_schedule, **stated.blob_schedule},
            stated.network,
            {**ours.chain, **stated.chain},
        )
