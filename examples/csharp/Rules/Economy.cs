#nullable enable
using Keel;

namespace EightCrowns
{
    /// <summary>
    /// Taxes, upkeep and new armies, once a month; and the commands that spend gold or claim a country.
    /// </summary>
    internal sealed class Economy : WorldSubsystem, IOnMonth, IOnCommand
    {
        private const int Upkeep = 3, MostGold = 2000, ProvincesAnArmy = 15, DevelopmentPrice = 50,
            MostDevelopment = 30;

        private readonly Realm realm;

        public Economy(Realm realm) => this.realm = realm;

        public void OnMonth(in Tick tick)
        {
            SettleAccounts(realm.Provinces, realm.Countries);
            for (uint country = 1; country <= realm.CountryCount; country++)
            {
                CountryInfo info = realm.Map.GetCountry(country);
                if (realm.Map.GetProvince(info.Capital).Owner == country
                    && realm.Countries.Armies.Get<int>(country) <= info.OwnedCount / ProvincesAnArmy
                    && Pay(country, realm.LevyOf(country).Take<Data.Troops>().Cost))
                {
                    realm.RaiseArmy(country, info.Capital);
                }
            }
        }

        public void OnCommand(in Command command)
        {
            if (Order.TryRead(command, OrderKind.ClaimCountry, out Order order)
                && realm.Countries.Player.TryGet(order.Subject, out long player) && player == 0)
            {
                realm.Countries.Player.Set(order.Subject, command.Stamp.Player);
            }
            else if (Order.TryRead(command, OrderKind.DevelopProvince, out order)
                && realm.Map.TryGetProvince(order.Subject, out ProvinceInfo province)
                && province is { Owner: not 0, Development: < MostDevelopment }
                && realm.PlayerOf(province.Owner) == command.Stamp.Player
                && Pay(province.Owner, DevelopmentPrice))
            {
                realm.Map.SetProvince(order.Subject, ProvinceField.Development, (uint)province.Development + 1);
            }
        }

        // The whole map's economy, with no loop over provinces.
        private void SettleAccounts(ProvinceColumns provinces, CountryColumns countries)
        {
            provinces.Tax.Gather(provinces.Owner, countries.TaxRate);
            provinces.Tax.Compute(Operation.Multiply, provinces.Tax, provinces.Yield);
            provinces.Tax.Compute(Operation.Multiply, provinces.Tax, provinces.Development);
            countries.Income.SumBy(provinces.Owner, provinces.Tax);

            countries.Armies.SumBy(realm.Armies.Country, 1);
            countries.Upkeep.Compute(Operation.Multiply, countries.Armies, Upkeep);
            countries.Gold.Compute(Operation.Add, countries.Gold, countries.Income);
            countries.Gold.Compute(Operation.Subtract, countries.Gold, countries.Upkeep);
            countries.Gold.Clamp(0, MostGold);
        }

        // Takes the price from the country's gold, if it has that much.
        private bool Pay(uint country, Fixed price)
        {
            Fixed gold = realm.Countries.Gold.Get<Fixed>(country);
            if (gold >= price)
            {
                realm.Countries.Gold.Set(country, gold - price);
            }
            return gold >= price;
        }
    }
}
