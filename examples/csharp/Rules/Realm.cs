#nullable enable
using EightCrowns.Data;
using Keel;

namespace EightCrowns
{
    /// <summary>
    /// The map and the armies. Everything that changes lives in their columns, so Keel saves and hashes it.
    /// </summary>
    public sealed class Realm
    {
        private readonly ConceptView<Unit> units;

        internal Realm(Knowledge knowledge, ProvinceMap map)
        {
            (units, Map) = (knowledge.Of<Unit>(), map);
            ByLand = map.Paths.AddProfile("Land", terrainCosts: true)
                .Block(ChargeBasis.FlagSet, (uint)ProvinceFlags.Water);
            Provinces = new ProvinceColumns(map.Provinces);
            Countries = new CountryColumns(map.Countries);
            using var mind = StateMachine.Bake(knowledge.Of<Brain>().At<ArmyAi>());
            Armies = new Armies(new Population(mind));

            foreach (uint province in map.ProvinceIds)
            {
                string terrain = map.GetName(MapName.Terrain, map.GetProvince(province).Terrain);
                Provinces.Yield.Set(province, knowledge.Of<Terrain>().At(terrain).Take<Harvest>().Yield);
            }
            for (uint country = 1; country <= CountryCount; country++)
            {
                CountryInfo info = map.GetCountry(country);
                Being<Country> crown = knowledge.Of<Country>().At(info.BeingId);
                Countries.Gold.Set(country, crown.Take<Data.Economy>().Gold);
                Countries.TaxRate.Set(country, crown.Take<Data.Economy>().TaxRate);
                Countries.Unit.Set(country, crown.Take<Levy>().Unit.Id);
                RaiseArmy(country, info.Capital);
                RaiseArmy(country, info.Capital);
            }
        }

        /// <summary>The provinces and countries.</summary>
        public ProvinceMap Map { get; }

        internal int CountryCount => Map.Info.CountryCount;

        internal PathProfile ByLand { get; }

        internal ProvinceColumns Provinces { get; }

        internal CountryColumns Countries { get; }

        internal Armies Armies { get; }

        internal Being<Unit> LevyOf(uint country) => units.At(Countries.Unit.Get<uint>(country));

        internal long PlayerOf(uint country) => Countries.Player.Get<long>(country);

        internal void RaiseArmy(uint country, uint province)
        {
            Being<Unit> unit = LevyOf(country);
            Troops troops = unit.Take<Troops>();
            uint army = Armies.Population.Spawn();
            Armies.Country.Set(army, country);
            Armies.Province.Set(army, province);
            Armies.Unit.Set(army, unit.Id);
            Armies.Men.Set(army, troops.Men);
            Armies.FullMen.Set(army, troops.Men);
            Armies.Attack.Set(army, troops.Attack);
            Armies.Speed.Set(army, troops.Speed);
        }
    }
}
